"""A regular package, so that the `tests` package that pycaption installs cannot shadow this one."""
