import type { Page } from '@playwright/test';

/**
 * Makes a list seem longer than a test has time to fill. Every row is the daemon's first, with its
 * offset in `field`, as in "Row 12".
 */
export async function inflateWindow(page: Page, op: string, total: number, field: string) {
  await page.route(`**/api/${op}`, async (route) => {
    const args = route.request().postDataJSON() as { offset: number; limit: number };
    const real = await route.fetch({ postData: { ...args, offset: 0 } });
    const { Ok } = (await real.json()) as { Ok: { rows: object[] } };
    const rows = Array.from({ length: args.limit }, (_, index) => ({
      ...Ok.rows[0],
      [field]: `Row ${args.offset + index}`,
    }));
    await route.fulfill({ json: { Ok: { total, rows } } });
  });
}
