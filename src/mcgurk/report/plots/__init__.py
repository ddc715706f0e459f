"""One function for each kind of panel. `mcgurk.plot` is their public face."""
