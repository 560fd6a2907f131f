<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://tidegauge.example/</loc></url>
  <url><loc>https://tidegauge.example/about/</loc></url>
  <url><loc>https://tidegauge.example/docs/</loc></url>
  <url><loc>https://tidegauge.example/docs/install.html</loc></url>
  <url><loc>https://tidegauge.example/docs/calibration.html</loc></url>
  <url><loc>https://tidegauge.example/docs/api.html</loc></url>
  <url><loc>https://tidegauge.example/blog/</loc></url>
  <url><loc>https://tidegauge.example/blog/harbour-trial.html</loc></url>
  <url><loc>https://tidegauge.example/blog/launch.html</loc></url>
  <url><loc>https://tidegauge.example/privacy.html</loc></url>
</urlset>
