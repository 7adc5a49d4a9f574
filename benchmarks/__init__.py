"""Speed and accuracy benchmarks. Run each as a module from the root of the checkout."""
