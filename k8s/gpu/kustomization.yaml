# One GPU a replica, through NVIDIA's device plugin. A rolling update needs one GPU to spare.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - {name: concierge, newTag: 0.2.0-cuda}
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: concierge
        namespace: concierge
      spec:
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: concierge
                resources:
                  requests: {memory: 2Gi}
                  limits: {memory: 4Gi, nvidia.com/gpu: 1}
