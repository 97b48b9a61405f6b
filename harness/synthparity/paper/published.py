"""The numbers printed in Chandra et al. (2022), *Data* 7, 178 (CC BY 4.0).

They are shown beside ours and enter no computation. WDBC's columns have scikit-learn's names.
"""

ORIGINAL = "Original"

FEATURES = (
    *("mean texture", "mean area", "mean smoothness", "mean concavity", "mean symmetry"),
    *("mean fractal dimension", "texture error", "area error", "smoothness error"),
    *("concavity error", "symmetry error", "fractal dimension error", "worst smoothness"),
    *("worst concavity", "worst symmetry", "worst fractal dimension"),
)
"""The WDBC features of Figure 3, left once 14 highly correlated ones are removed."""

TABLE_2 = {
    "wdbc": {
        ORIGINAL: (((113, 2), (3, 53)), 0.98, 0.95, 0.96),
        "SynW1": (((111, 2), (2, 56)), 0.98, 0.97, 0.97),
        "SynW2": (((102, 5), (7, 57)), 0.94, 0.90, 0.92),
    },
    "dipp": {
        ORIGINAL: (((89, 16), (5, 56)), 0.85, 0.82, 0.95),
        "SynD1": (((83, 19), (1, 63)), 0.88, 0.85, 0.93),
        "SynD2": (((82, 20), (3, 61)), 0.87, 0.82, 0.93),
        "SynD3": (((98, 4), (14, 49)), 0.85, 0.78, 0.92),
        "SynD4": (((83, 18), (0, 65)), 0.86, 0.89, 0.95),
    },
}
"""The confusion matrix, F1 of the negative and of the positive class, and "ROC curve".

For WDBC the last equals the matrix's mean recall: the area under the curve of predicted labels.
"""

TABLE_3 = {
    "wdbc": {"SynW1": 0.0837001},
    "dipp": {"SynD1": 0.0965496, "SynD2": 0.0485093, "SynD3": 0.1755973, "SynD4": 0.0006553},
}

TABLE_A2 = {
    "length": (0.7170990, 0.603),
    "weight": (0.7924978, 0.403),
    "circle_of_head": (1.0, 0.914),
    "ratio_head_length": (0.9937073, 0.495),
    "Mom_birth_age": (0.8930451, 0.437),
    "height_growth": (0.9438003, 0.629),
    "weight_growth": (0.7464065, 0.472),
    "GADA.UUSI": (0.8380866, 0.784),
    "mIAA.3.470": (0.5239224, 0.965),
    "IA2A.0.42": (0.8097315, 0.383),
    "month": (0.4346488, 0.167),
    "v.breastfeeding_only": (0.9999954, 0.946),
    "v.breastfeeding_ended": (0.9916316, 0.981),
}
"""DIPP against SynD1: the p-values of the KS and Cucconi tests."""

TABLE_A3 = (
    *(0.9613699, 0.9089228, 0.9613699, 0.9383389, 0.5924107),
    *(0.9999932, 0.9780573, 0.9613699, 0.8735816, 0.9890057),
    *(0.8735816, 0.9890057, 0.9613699, 0.8735816, 0.2048226),
    *(0.9983954, 0.9780573, 0.4076697, 0.6921113, 0.9613699),
    *(0.9089228, 0.9995891, 0.6421872, 0.8735816, 0.4507638),
    *(0.9383389, 0.9953208, 0.9983954, 0.7412813, 0.9953208),
)
"""WDBC against SynW1: the KS p-value of each feature, in the table's order."""

MI = {"wdbc": 10.239, "dipp": 12.786}
