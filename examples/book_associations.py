"""The 100 pairs of words that say most about each other's presence in a line of some books.

    python examples/book_associations.py FOLDER

In novels they are mostly the two halves of a name, or a title and a surname.
"""

import sys

import topoi

if len(sys.argv) != 2:
    sys.exit(__doc__)

pairs = topoi.associations(sys.argv[1], segment="line", top=100, min_documents=21)
for rank, pair in enumerate(pairs.iter_rows(named=True), 1):
    words = f"{pair['word_a']} / {pair['word_b']}"
    print(f"{rank:3}  {words:26}{pair['mi']:.5f} bits  {pair['direction']}  {pair['together']:4}")
