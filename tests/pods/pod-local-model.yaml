# A model in the node's cache: the cache's claim and hashed folder take the place of a download.
apiVersion: v1
kind: Pod
metadata:
  name: cached
  namespace: pod-local-model
  labels:
    serving.kserve.io/inferenceservice: cached
    internal.serving.kserve.io/localmodel: family
  annotations:
    internal.serving.kserve.io/storage-initializer-sourceuri: s3://models/family/small
    internal.serving.kserve.io/localmodel-sourceuri: s3://models/family
    internal.serving.kserve.io/localmodel-pvc-name: family-gpu
spec:
  containers:
  - name: kserve-container
    image: example.com/server:1
    env:
    - {name: STORAGE_URI, value: "s3://models/family/small"}
    volumeMounts:
    - {name: scratch, mountPath: /scratch}
  volumes:
  - {name: scratch, emptyDir: {}}
