export const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] as const;
export type Revision = (typeof REVISIONS)[number];

/** The stateless protocol version. Versions are ISO dates, so they compare as strings. */
export const LATEST: Revision = "2026-07-28";
export const LATEST_HANDSHAKE_AND_STATELESS: Revision[] = ["2025-11-25", LATEST];
