"""What keeps work from being lost in the window. None of it is needed for the first picture."""
