"""The jobs in the window: asking for their options, running them on a worker, and showing their reports."""
