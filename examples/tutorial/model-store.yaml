# Stands in for your bucket: it trains a small model, and serves the file over HTTP.
apiVersion: v1
kind: Pod
metadata:
  name: model-store
  labels: {app: model-store}
spec:
  terminationGracePeriodSeconds: 1
  containers:
  - name: store
    # The image that will load the model, so that both have the same scikit-learn.
    image: docker.io/seldonio/mlserver:1.7.1
    workingDir: /tmp
    command:
    - python
    - -c
    - |
      from http.server import HTTPServer, SimpleHTTPRequestHandler
      import joblib
      from sklearn import datasets, linear_model

      model = linear_model.LogisticRegression(max_iter=500)
      joblib.dump(model.fit(*datasets.load_iris(return_X_y=True)), "model.joblib")
      HTTPServer(("", 8000), SimpleHTTPRequestHandler).serve_forever()
    readinessProbe:
      tcpSocket: {port: 8000}
      periodSeconds: 2
---
apiVersion: v1
kind: Service
metadata:
  name: model-store
spec:
  selector: {app: model-store}
  ports:
  - {port: 80, targetPort: 8000}
