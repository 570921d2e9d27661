apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillet
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: skillet}
  template:
    metadata:
      labels: {app.kubernetes.io/name: skillet}
    spec:
      # More than drain_delay and the ten seconds that calls in flight get.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add variables named SKILLET_*.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: skillet
          image: skillet
          args:
            - gen
            - serve
            - /etc/skillet/skillet.yaml
            - --http=0.0.0.0:8080
            # Add the name by which your ingress is reached.
            - --allow-host=skillet,skillet.$(NAMESPACE),skillet.$(NAMESPACE).svc,skillet.$(NAMESPACE).svc.cluster.local
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          envFrom:
            - secretRef: {name: skillet}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/skillet, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: skillet}
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: skillet
spec:
  selector: {app.kubernetes.io/name: skillet}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skillet
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: skillet}
