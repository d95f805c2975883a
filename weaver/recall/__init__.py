"""Questions into facts and the words that they stand on."""
