"""What the pages share. It is a subfolder because Streamlit treats every file in pages/ as a page."""
