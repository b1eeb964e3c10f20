"""The records of bookings, and the calls to the operator's booking system."""
