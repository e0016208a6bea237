// The files that a new tenant starts with. The editor's examples work on them.

/** Made up. It is one of the sandbox's `secrets`, to show redaction at work. */
export const SAMPLE_SECRET = "sample-token-4f9a27c1e8";

const ORDERS = `id,date,region,product,quantity,price
1001,2025-03-03,north,keyboard,4,49.00
1002,2025-03-03,south,monitor,2,229.00
1003,2025-03-04,west,headset,6,79.50
1004,2025-03-05,north,monitor,3,229.00
1005,2025-03-05,east,webcam,5,64.00
1006,2025-03-06,south,keyboard,8,49.00
1007,2025-03-07,west,monitor,1,229.00
1008,2025-03-10,east,headset,2,79.50
1009,2025-03-11,north,webcam,7,64.00
1010,2025-03-12,south,headset,3,79.50
`;

const LOG = `09:14:02 GET /orders 200 31ms
09:14:05 GET /orders/1004 200 12ms
09:14:09 POST /checkout 500 842ms
09:14:11 GET /products 200 18ms
09:14:16 POST /checkout 201 204ms
09:14:20 GET /orders/9999 404 4ms
09:14:27 GET /products 200 22ms
09:14:31 POST /checkout 500 910ms
`;

const readme = (tenantId: string) => `# ${tenantId}

This is the workspace of ${tenantId}. No other tenant can see it, and it is kept when the runner restarts.

- data/ and logs/ hold samples for the editor's examples.
- .env is protected: it can be listed, but not read.
- config.json holds a token, which is redacted wherever it would be shown.
`;

export function sampleFiles(tenantId: string): Record<string, string> {
  return {
    "README.md": readme(tenantId),
    "config.json": `${JSON.stringify({ tenant: tenantId, currency: "USD", token: SAMPLE_SECRET }, null, 2)}\n`,
    ".env": "DATABASE_PASSWORD=made-up\n",
    "data/orders.csv": ORDERS,
    "logs/access.log": LOG,
  };
}
