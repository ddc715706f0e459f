"""Files to a Dataset. `reader.read` has the steps in order:

files/        bytes to a table of text
platforms/    what Qualtrics, jsPsych and the like add to a plain table
columns/      what each column means
layouts/      the table as records, one for each trial or count
selection     the records that the filters keep, less practice; identity, reused_ids, copies and trial_numbers
              refuse those that would merge two people or count a trial twice
outcomes      how each record is scored, and whose records are kept
assembly      the records added up into a Dataset
accounts      the audit
"""
