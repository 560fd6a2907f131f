"""Works out what a faulty link should be, and edits the files for `check --fix`."""
