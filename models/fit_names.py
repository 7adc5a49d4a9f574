"""Refits the name finder's networks to the labelled event files given. `make model` runs it.

The networks read the cue lists, which are code, so they ship with the code and not in a model folder.
"""

import sys

import numpy as np

from rolecall.training import read_examples
from rolecall_models.model import Model
from rolecall_models.names.fit import fit_networks
from rolecall_models.names.network import WEIGHTS

if __name__ == "__main__":
    np.save(WEIGHTS, fit_networks(read_examples(sys.argv[1:]), Model.load().lexicon).astype(np.float16))
