"""AsciiDoc: a scanner that reads as much as tells links and ids from code, the way Asciidoctor does."""
