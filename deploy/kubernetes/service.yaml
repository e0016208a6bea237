# `tenantbox serve`, with its volumes on one disk. Build images/service, and name your copy of it below.
#
#   kubectl create secret generic tenantbox --from-literal=token="$(openssl rand -hex 32)"
#   kubectl apply --filename service.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: tenantbox
data:
  # Make this a Secret if it gets `secrets` or `credentials`.
  config.json: |
    { "sandbox": { "limits": { "memoryBytes": 268435456 } } }
---
apiVersion: v1
kind: Service
metadata:
  name: tenantbox
spec:
  selector:
    app.kubernetes.io/name: tenantbox
  # A pod that is draining must stay in reach: its running calls still need their clients.
  publishNotReadyAddresses: true
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tenantbox
spec:
  # One process owns a volume. For more, run several of these, and send each tenant to one.
  replicas: 1
  serviceName: tenantbox
  selector:
    matchLabels:
      app.kubernetes.io/name: tenantbox
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenantbox
    spec:
      # More than caps.drainMs, with time to close the volumes.
      terminationGracePeriodSeconds: 45
      # For the kubernetes provider, remove this, and give the serviceAccountName that rbac.yaml binds.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tenantbox
          image: tenantbox-service
          imagePullPolicy: IfNotPresent
          args: [--config, /etc/tenantbox/config.json]
          env:
            - name: TENANTBOX_TOKEN
              valueFrom:
                secretKeyRef:
                  name: tenantbox
                  key: token
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: "1"
              memory: 4Gi
            # Scripts together get half of it.
            limits:
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: config
              mountPath: /etc/tenantbox
            - name: scratch
              mountPath: /tmp
            # For the compiled guests.
            - name: cache
              mountPath: /home/node/.cache
      volumes:
        - name: config
          configMap:
            name: tenantbox
        - name: scratch
          emptyDir: {}
        - name: cache
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        # A block device. SQLite's write-ahead log does not work over a network filesystem.
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
