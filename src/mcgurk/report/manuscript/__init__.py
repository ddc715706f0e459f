"""manuscript.docx: a method and a results section in APA style, in the words of the field."""
