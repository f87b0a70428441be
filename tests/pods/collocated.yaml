# A custom predictor with STORAGE_URI, a collocated transformer and a sidecar.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: custom
  namespace: collocated
spec:
  predictor:
    containers:
    - name: kserve-container
      image: example.com/custom:1
      args: [--port, "8085"]
      env:
      - {name: STORAGE_URI, value: "s3://models/custom"}
      - {name: THREADS, value: "2"}
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
    - name: transformer-container
      image: example.com/tokens:1
      args: [--predictor_host, "localhost:8085"]
      ports:
      - {containerPort: 8090}
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
    - name: shipper
      image: example.com/shipper:1
    volumes:
    - {name: scratch, emptyDir: {}}
