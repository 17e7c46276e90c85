"""One module a command. Each has a docstring for `--help`, `configure(parser)`, and `run(arguments) -> exit code`."""
