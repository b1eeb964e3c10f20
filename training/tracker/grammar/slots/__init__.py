"""What each `{slot}` says: the words for a value, or a phrasing to expand in its place."""

from training.tracker.grammar.slots import bookings, details, fields, places

SLOTS = fields.SLOTS | places.SLOTS | details.SLOTS | bookings.SLOTS
