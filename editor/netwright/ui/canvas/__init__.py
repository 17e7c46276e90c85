"""The widget that shows a diagram, and the painter that it shares with the minimap and with exported pictures."""
