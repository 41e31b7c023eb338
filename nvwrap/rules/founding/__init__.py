"""The faults that nvwrap began with."""
