"""What runs in the child process: a module for each library, with what it takes to make that library's result right."""
