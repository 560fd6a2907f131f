<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://opengauge.example/</loc></url>
  <url><loc>https://opengauge.example/about/</loc></url>
  <url><loc>https://opengauge.example/docs/</loc></url>
  <url><loc>https://opengauge.example/docs/getting-started.html</loc></url>
  <url><loc>https://opengauge.example/docs/calibration.html</loc></url>
  <url><loc>https://opengauge.example/reference/http.html</loc></url>
  <url><loc>https://opengauge.example/blog/</loc></url>
  <url><loc>https://opengauge.example/blog/2026/winter-on-the-wall.html</loc></url>
  <url><loc>https://opengauge.example/privacy.html</loc></url>
</urlset>
