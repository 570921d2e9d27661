// A browser whose user always consents: it follows a page's redirects.
//
//   node browser.js URL

await fetch(process.argv[2]);
