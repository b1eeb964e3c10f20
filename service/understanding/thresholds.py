"""How likely a decision must be. Each level is calibrated on the blind dev set, by what a mistake costs."""


class Threshold:
    FAINT = 0.05  # a less likely decision is not worth a look
    POSSIBLE = 0.2  # one above this that is not taken leaves doubt
    CHEAP = 0.35  # for a decision that the reply shows, and that costs less if wrong than if missed
    TAKEN = 0.5
    CLEAR = 0.75  # a decision that is taken below this leaves doubt too
    SURE = 0.9  # to book at once, to forget everything, or to speak only of an emergency
    CONSENT = 0.95  # for a yes to a read-back
    ALARM = 0.1  # to add the emergency number to a reply
