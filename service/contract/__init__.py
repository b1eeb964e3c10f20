"""What clients are sent: the bodies of answers and of failures, and how they are made."""
