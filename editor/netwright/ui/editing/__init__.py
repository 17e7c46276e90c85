"""Editing the structure on the canvas. Each gesture is one step of undo, made of the commands that scripts call too."""
