"""Tokenisation rules, the shared vectorizer and word vectors."""
