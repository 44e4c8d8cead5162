import numpy as np
import pytest

from webapp.detect.sparse import SparseRows


@pytest.fixture(params=[0, 0.03, 0.5], ids=["empty", "thin", "thick"])
def dense(request):
    rng = np.random.default_rng(0)
    return (rng.random((40, 25)) * (rng.random((40, 25)) < request.param)).astype(np.float32)


@pytest.fixture
def sparse(dense):
    columns, rows = dense.T.nonzero()
    return SparseRows(len(dense), np.count_nonzero(dense, axis=0), rows, dense[rows, columns])


@pytest.mark.parametrize(("later", "side"), [(True, np.triu), (False, np.tril)])
def test_products_with_the_rows_on_one_side_are_those_of_the_dense_matrix(dense, sparse, later, side):
    found = np.zeros((len(dense), len(dense)))
    for row in range(len(dense)):
        others, products = sparse.products_with(row, later)
        np.add.at(found[row], others, products)
    np.testing.assert_allclose(found, side(dense @ dense.T, 1 if later else -1), rtol=1e-5)
