"""The pages of the inspector, and the fields that they are made of. Attribute forms are generated from specs."""
