"""What a sheet's columns mean, and which are served. `survey` runs the steps in order."""
