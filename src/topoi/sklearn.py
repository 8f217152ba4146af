"""Topics as features for scikit-learn."""

import warnings
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.counts import Counts
from topoi.errors import TopoiError, import_extra

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn", "topoi.sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data


class TopicTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Documents to mixtures of topics.

    `X` is a documents x words matrix of counts, dense or sparse, or texts: a list, an array, a
    column or a table of one column. Texts are prepared as by `topoi.prepare`.

    Parameters
    ----------
    n_components : the number of topics.
    method : a method's name, or settings such as `topoi.Gibbs(burn_in=50)`.
    alpha, beta, sweeps : the method's options. Left as None, they adapt to the corpus.
    preparing : options for `topoi.prepare`, as a dict.
    random_state : the seed.
    n_jobs : the number of threads, which never changes the result. None or -1 is all cores.

    Attributes
    ----------
    components_ : n_components x words; each row sums to 1.
    model_ : the `topoi.TopicModel`, which holds the training documents.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        method: Any = "cvb0",
        alpha: float | None = None,
        beta: float | None = None,
        sweeps: int | None = None,
        preparing: dict[str, Any] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.sweeps = sweeps
        self.preparing = preparing
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "TopicTransformer":
        """Fit the topics. `y` is ignored."""
        from topoi.corpus.preparing import prepare
        from topoi.errors import whole_number
        from topoi.inference.catalogue import method_from
        from topoi.workflow import fit

        wanted = whole_number("n_components", self.n_components, 1)
        given = {"alpha": self.alpha, "beta": self.beta, "sweeps": self.sweeps}
        method = method_from(self.method, **given)
        if not isinstance(self.method, str) and any(v is not None for v in given.values()):
            raise TopoiError("Set alpha, beta and sweeps inside `method`, or give it as a name.")
        if (texts := _texts(X)) is None:
            counts = self._counts(X, reset=True)
            names = getattr(self, "feature_names_in_", (f"x{i}" for i in range(counts.shape[1])))
            corpus = Corpus.from_counts(counts, names)
        else:
            for stale in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(stale, None)
            corpus = prepare(texts, **self.preparing or {})
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        topics = max(1, min(wanted, len(corpus.words)))
        self.model_ = fit(corpus, topics, method=method, seed=int(seed), threads=self._threads)
        if topics < wanted:
            warnings.warn(
                f"{topics} distinct words allow only {topics} topics; the other features are 0.",
                stacklevel=2,
            )
        spare = np.full((wanted - topics, len(corpus.words)), 1 / len(corpus.words))
        self.components_ = np.vstack([self.model_.topic_word, spare])
        return self

    def transform(self, X: Any) -> Array:
        """Documents x n_components; each row sums to 1, and depends on its document alone."""
        from topoi.analysis.documents import apply
        from topoi.inference.folding import fold_in

        check_is_fitted(self)
        texts = _texts(X)
        if (texts is None) != hasattr(self, "n_features_in_"):
            kind = "texts" if texts is None else "counts"
            raise TopoiError(f"This transformer was fitted to {kind}, so give it {kind}.")
        if texts is None:
            counts = Counts.from_matrix(self._counts(X, reset=False))
            mixtures = fold_in(self.model_, counts, self._threads)
        else:
            mixtures = apply(self.model_, texts, threads=self._threads)[0].doc_topic
        features = np.zeros((len(mixtures), len(self.components_)))
        features[:, : mixtures.shape[1]] = mixtures
        return features / features.sum(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    @property
    def _threads(self) -> int | None:
        return None if self.n_jobs is None or self.n_jobs < 0 else self.n_jobs

    def _counts(self, X: Any, reset: bool) -> Any:
        counts = validate_data(self, X, reset=reset, accept_sparse="csr")
        check_non_negative(counts, type(self).__name__)
        return counts


def _texts(X: Any) -> list[str] | None:
    """`X` as a list of texts, of which a missing one is empty; None if it holds none."""
    if isinstance(X, str):
        raise TopoiError("Give a list of texts, not one string.")
    shape = getattr(X, "shape", None)
    if shape is None:
        cells: Any = X if isinstance(X, list | tuple) else ()
    elif hasattr(X, "tocsr") or len(shape) == 0 or shape[1:] not in ((), (1,)):
        return None
    else:
        cells = np.asarray(X, object).ravel()
    if not any(isinstance(cell, str) for cell in cells):
        words = (word for cell in cells if isinstance(cell, list | tuple) for word in cell[:1])
        if any(isinstance(word, str) for word in words):
            raise TopoiError('Give texts or counts, not lists of words. Use " ".join on each list.')
        return None
    return [str(cell) if isinstance(cell, str) else "" for cell in cells]
