"""Prints the most frequent words of the standard input."""

import collections
import re
import sys

words = re.findall(r"\w+", sys.stdin.read().lower())
for word, count in collections.Counter(words).most_common(int(sys.argv[1])):
    print(count, word)
