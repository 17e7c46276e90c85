"""Running models in the child process, and comparing what they compute. docs/proving.md is the manual."""
