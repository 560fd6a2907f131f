"""Reads PDF files: lines from PDFium, then paragraphs, then HTML for the one extractor."""

OCR_FIX = "Add a text layer with an OCR tool, such as ocrmypdf."
