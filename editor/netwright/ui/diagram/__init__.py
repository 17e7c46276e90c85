"""What is drawn for a graph: which boxes and wires, what they say, and where they are. Worker threads build it."""
