"""The examples in the OpenAPI document."""

TURN_REQUEST = {"text": "Book a table at Jade Lantern for 2 on Friday at 18:30"}

_VENUE = {
    "name": "jade lantern",
    "food": "chinese",
    "area": "north",
    "pricerange": "moderate",
    "address": "107 osier road",
    "postcode": "cb02aw",
    "phone": "01632960140",
    "openhours": "from 12:00 to 23:00 every day",
    "vegetarian": "yes",
    "vegan": "no",
    "outdoor_seating": "no",
    "main_course_price": "£17.00",
    "lat": "52.36309",
    "lon": "0.05332",
}
_CARD = {
    "id": "restaurant/jade lantern/5d0c41f7",
    "name": "Jade Lantern",
    "tags": ["Chinese", "moderate", "north", "vegetarian food"],
    "facts": [{"label": "address", "role": "address", "value": "107 Osier Road"}],
    "journey": None,
    "choice": "Book it",
}
_DETAILS = {"people": "2", "day": "friday", "date": "2027-05-07", "time": "18:30"}
_STATE = {"restaurant": {"name": "jade lantern", **_DETAILS}}
_CONSTRAINTS = {"restaurant": [{"field": "name", "one_of": ["jade lantern"]}]}
_REPLY = "Your table at Jade Lantern is booked. The reference is 7KQ2M9XD."

BOOKING = {
    "reference": "7KQ2M9XD",
    "domain": "restaurant",
    "name": "jade lantern",
    "details": _DETAILS,
    "status": "confirmed",
}
NEW_BOOKING = {
    "domain": "restaurant",
    "name": "Jade Lantern",
    "details": {"people": "2", "date": "2027-05-07", "time": "18:30"},
}
AVAILABILITY = {
    "date": "2027-05-07",
    "venues": [
        {
            "domain": "restaurant",
            "name": "jade lantern",
            "counts": "bookings",
            "capacity": 40,
            "closures": [{"from": "12:00", "to": "15:00", "name": None}],
            "times": [{"time": "18:30", "taken": 1, "closed": False, "free": True}],
        }
    ],
    "truncated": False,
}
TURN = {
    "session": "a1",
    "turn": 1,
    "model": "hred",
    "source": "model",
    "text": _REPLY,
    "template": "your table at [name] is booked . the reference is [reference] .",
    "domain": "restaurant",
    "state": _STATE,
    "constraints": _CONSTRAINTS,
    "matches": 1,
    "entities": [_VENUE],
    "cards": [_CARD],
    "booking": BOOKING,
    "bookings": [BOOKING],
    "stated": [],
    "pending": None,
    "pending_actions": [],
    "understood": True,
    "ignored": [],
    "suggestions": ["Show my bookings"],
    "handover": False,
}
SESSION = {
    "session": "a1",
    "turns": [{"turn": 1, "user": TURN_REQUEST["text"], "text": _REPLY}],
    "state": _STATE,
    "constraints": _CONSTRAINTS,
    "pending": None,
    "pending_actions": [],
    "bookings": [BOOKING],
}
RASA_MESSAGE = {"sender": "visitor-7", "message": TURN_REQUEST["text"]}
RASA_REPLY = {"recipient_id": "visitor-7", "text": _REPLY}
VISITOR = {"token": f"visitor_{'3f' * 8}_{'9c' * 16}_{'e1' * 16}"}
FEEDBACK = {"turn": 1, "helpful": False}
REVIEW = {
    "totals": {"not_understood": 0, "ignored": 1, "no_match": 0, "handover": 0, "thumbs_down": 0},
    "truncated": False,
    "total_groups": 1,
    "groups": [
        {
            "reason": "ignored",
            "subject": "with a view",
            "domain": None,
            "count": 1,
            "sessions": 1,
            "last_seen": "2027-05-03T08:00:00Z",
            "examples": [
                {
                    "session": "a1",
                    "visitor": "9c" * 16,
                    "turn": 1,
                    "time": "2027-05-03T08:00:00Z",
                    "conversation": [
                        {"turn": 1, "user": "A hotel with a view", "text": "I can't check that."}
                    ],
                }
            ],
        }
    ],
}
MODELS = {
    "default": "hred",
    "device": "cpu",
    "database": {
        "name": "sample",
        "sample": True,
        "domains": ["restaurant", "hotel", "attraction", "train", "taxi"],
    },
    "notice": "Bookings are only recorded here: no venue hears of them.",
    "models": [{"name": "hred", "architecture": "hred", "scores": {}}],
}
METRICS = 'concierge_turns_total{model="hred"} 1.0\n'
