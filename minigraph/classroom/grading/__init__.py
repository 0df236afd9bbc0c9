"""Grades a class. `batch` does it all, and its steps are the other modules, in reading order:

filenames, archives, submissions    who handed in which files
notebooks                           which lesson a notebook is
references                          the course's own answers, graded first
jobs                                marking several notebooks at a time
script, marking, kernel, inside     which cells run, and running them and the checks in a kernel
results, class_warnings             each student's marks, and what the teacher should look at
spreadsheet, gradebook              the platform's table of marks, read and filled in
reports, feedback                   the files that come out
outputs, signals                    writing them all or none

`gradescope` packs the same steps as an autograder.
"""
