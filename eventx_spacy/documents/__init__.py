"""Users' files, as documents for `from_dict`."""
