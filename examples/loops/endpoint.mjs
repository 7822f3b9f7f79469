// BASE_URL and API_KEY name another endpoint, such as the mock. They count only together, so that
// the vendor's key goes to no address that happens to be in the shell, and no other key to the vendor.
export const BASE_URL = process.env.BASE_URL || undefined;
export const API_KEY = BASE_URL ? process.env.API_KEY : undefined;

if (BASE_URL && !API_KEY) {
  console.error("BASE_URL is set without API_KEY. Set both to use that endpoint, or unset BASE_URL to use the vendor's.");
  process.exit(2);
}
