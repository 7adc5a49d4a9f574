"""Fitting a model. Only this package and the `fit` modules import gensim and scikit-learn."""
