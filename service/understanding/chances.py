"""Names for the network's chances. They were chosen on dev."""

POSSIBLE = 0.2  # a decision above this that is not taken leaves doubt
CAUTIOUS = 0.35  # is enough where to be wrong costs less than to say nothing
LIKELY = 0.5
ORDERED = 0.65  # to book, change or cancel, or to say yes
CLEAR = 0.75  # a decision that is taken below this leaves doubt too
CERTAIN = 0.9  # to book or to say yes, with no doubt left
