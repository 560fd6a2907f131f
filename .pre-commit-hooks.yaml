- id: link-harvest
  name: check links
  description: Checks the links of every Markdown and HTML file in the commit, so that a deleted or renamed file is caught too.
  entry: link-harvest check --staged
  args: [.]
  language: python
  pass_filenames: false
  always_run: true
