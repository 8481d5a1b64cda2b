"""scikit-learn's usual baseline."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

_WORDS = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]{2,}"


def make_svm() -> Pipeline:
    """TF-IDF over 1- and 2-grams with LinearSVC; Han characters count as words."""
    features = TfidfVectorizer(
        ngram_range=(1, 2), sublinear_tf=True, token_pattern=_WORDS
    )
    return make_pipeline(features, LinearSVC(random_state=0))
