from knn_core.classifier import KNNClassifier
