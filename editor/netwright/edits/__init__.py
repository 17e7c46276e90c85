"""The one way to change a document: commands, which are plain functions over reversible primitives."""
