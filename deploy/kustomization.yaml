# See docs/deployment.md. The Secret named skillet is yours to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes.yaml]
images:
  - {name: skillet, newName: skillet, newTag: latest} # where you pushed the image
configMapGenerator:
  - {name: skillet, files: [skillet.yaml]} # and any document that it names
