"""Run a pipeline over any amount of text: in this process, in several, or on Ray."""
