"""Public corpora, as examples for the tracker."""
