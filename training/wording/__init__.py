"""The examples from which `hred` and `mdn` learn to word plans, and the training of `hred`."""
